import { webview } from '@kit.ArkWeb';
import native from 'libscenerevive.so';
import { attempt } from './attempt';
import { pump } from './EffectPump';

const NAME = 'RecoveryBridge';
const METHODS: string[] = ['hello', 'report', 'checkpoint'];

type NativeCall = (handle: number, frameUrl: string, message: string) => string;

/** The object that the page calls. Its messages are opaque here. */
export class RecoveryBridge {
  private readonly handle: number;
  /** Undefined once closed: a loaded document keeps this object even after the proxy is deleted. */
  private controller: webview.WebviewController | undefined;
  private registered: boolean = false;

  constructor(handle: number, controller: webview.WebviewController) {
    this.handle = handle;
    this.controller = controller;
  }

  hello(message: string): string {
    return this.forward(native.hello, message);
  }

  report(message: string): string {
    return this.forward(native.report, message);
  }

  checkpoint(message: string): string {
    return this.forward(native.checkpoint, message);
  }

  /** Through the controller, so that the Web's one `javaScriptProxy` attribute stays free for the app. */
  register(permission: string): void {
    this.controller?.registerJavaScriptProxy(this, NAME, METHODS, [], permission);
    this.registered = true;
  }

  unregister(): void {
    if (this.registered) {
      this.registered = false;
      this.controller?.deleteJavaScriptRegister(NAME);
    }
  }

  close(): void {
    attempt('deleteJavaScriptRegister', () => this.unregister());
    this.controller = undefined;
  }

  private forward(call: NativeCall, message: string): string {
    let frameUrl = '';
    attempt('getLastJavascriptProxyCallingFrameUrl', () => {
      frameUrl = this.controller?.getLastJavascriptProxyCallingFrameUrl() ?? '';
    });
    const answer = call(this.handle, frameUrl, message);
    pump.drain();
    return answer;
  }
}

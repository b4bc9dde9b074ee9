// javaScriptProxy. A call is a synchronous XMLHttpRequest that the host intercepts in the browser process,
// so answering it needs nothing from the blocked page.
import type { ProxyShape, WebComponent } from '../ark/engine.ts';

export const PROXY_URL = 'https://javascript-proxy.arkweb.invalid/call';
/** Chromium forbids synchronous requests while a page is being left. Such calls arrive here, and get no answer. */
export const UNLOAD_BINDING = '__arkWebUnloadCall';

interface ProxyCall {
  name: string;
  method: string;
  args: unknown[];
  url: string;
}

/** The document-start script that gives a frame its proxy objects. */
export function proxyScript(proxies: ProxyShape[]): string {
  return `(() => {
    const Request = XMLHttpRequest;
    const { stringify, parse } = JSON;
    const sendOnUnload = globalThis.${UNLOAD_BINDING};
    delete globalThis.${UNLOAD_BINDING};
    for (const { name, methods } of ${JSON.stringify(proxies)}) {
      const object = (globalThis[name] = {});
      for (const method of methods) {
        object[method] = function (...args) {
          if (this !== object) throw new Error("Bridge method can't be invoked on a non-injected object");
          const call = stringify({ name, method, args, url: location.href });
          const request = new Request();
          request.open('POST', '${PROXY_URL}', false);
          try {
            request.send(call);
          } catch {
            return sendOnUnload(call);
          }
          const { value, error } = parse(request.responseText);
          if (error !== undefined) throw new Error(error);
          return value;
        };
      }
    }
  })();`;
}

/** Runs a call and gives the answer as JSON. `origin` is the browser's word; the page's counts only inside it. */
export function answerProxyCall(component: WebComponent, text: string, origin: string): string {
  try {
    const { name, method, args, url }: ProxyCall = JSON.parse(text);
    const frameUrl = new URL(url).origin === origin ? url : `${origin}/`;
    return JSON.stringify({ value: component.callProxy(name, method, args, frameUrl) });
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

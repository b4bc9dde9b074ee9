// What ArkWeb makes of the response that `onInterceptRequest` returns.
import { closeSync, readFileSync } from 'node:fs';
import type { InterceptedResponse } from './engine.ts';

export interface Header {
  headerKey: string;
  headerValue: string;
}

export class WebResourceResponse {
  private status = 0;
  private mimeType = '';
  private headers: Header[] = [];
  /** Text, a file descriptor, or what `$rawfile()` returns. */
  private data: string | number | { read(): Buffer } = '';

  setResponseData(data: WebResourceResponse['data']): void {
    this.data = data;
  }
  setResponseMimeType(mimeType: string): void {
    this.mimeType = mimeType;
  }
  setResponseCode(status: number): void {
    this.status = status;
  }
  setResponseHeader(headers: Header[]): void {
    this.headers = headers;
  }
  setResponseEncoding(): void {}
  setReasonMessage(): void {}
  setResponseIsReady(): void {}

  /** ArkWeb skips to the start of one range, keeps the status, and reads to the end. It cannot skip in text. */
  deliver(range = ''): InterceptedResponse | 'failed' {
    const { status, mimeType, data } = this;
    const skipped = Number(/^bytes=(\d+)-\d*$/.exec(range)?.[1] ?? 0);
    if (typeof data === 'string' && skipped > 0) return 'failed';
    const whole =
      typeof data === 'string' ? Buffer.from(data) : typeof data === 'number' ? readFileSync(data) : data.read();
    if (typeof data === 'number') closeSync(data);
    const headers = Object.fromEntries(this.headers.map(({ headerKey, headerValue }) => [headerKey, headerValue]));
    return { status, mimeType, headers, body: whole.subarray(skipped) };
  }
}

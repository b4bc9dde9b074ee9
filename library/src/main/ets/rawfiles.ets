import { bundleManager, common } from '@kit.AbilityKit';
import { util } from '@kit.ArkTS';
import { resourceManager } from '@kit.LocalizationKit';
import native from 'libscenerevive.so';
import type { FileRequest, FoundFile, Reply, ReplyHeader } from 'libscenerevive.so';
import { attempt } from './attempt';

/** One HAP or HSP. A HAR's rawfiles are in the module that depends on it. */
class AppModule {
  readonly files: resourceManager.ResourceManager;
  readonly isOnlyHap: boolean;

  constructor(files: resourceManager.ResourceManager, isOnlyHap: boolean) {
    this.files = files;
    this.isOnlyHap = isOnlyHap;
  }

  has(path: string): boolean {
    try {
      return !this.files.isRawDir(path);
    } catch (missing) {
      return false;
    }
  }

  withFile<T>(path: string, use: (file: resourceManager.RawFileDescriptor) => T): T {
    const file = this.files.getRawFdSync(path);
    try {
      return use(file);
    } finally {
      this.files.closeRawFdSync(path);
    }
  }
}

/** The first module that has one of `paths`, starting with the one that the ability runs in. */
function findModule(context: common.Context, paths: string[]): AppModule | undefined {
  const modules = bundleManager.getBundleInfoForSelfSync(bundleManager.BundleFlag.GET_BUNDLE_INFO_WITH_HAP_MODULE)
    .hapModulesInfo;
  const haps = modules.filter((info: bundleManager.HapModuleInfo) => info.type !== bundleManager.ModuleType.SHARED);
  const ownName = (context as common.UIAbilityContext).currentHapModuleInfo?.name;
  const hasPage = (candidate: AppModule): boolean => paths.some((path: string) => candidate.has(path));
  let found = new AppModule(context.resourceManager, haps.length === 1 && haps[0].name === ownName);
  for (const info of modules) {
    if (info.name !== ownName && !hasPage(found)) {
      // Its successor is asynchronous, and ArkWeb wants its scripts at once.
      attempt('createModuleContext', () => {
        found = new AppModule(context.createModuleContext(info.name).resourceManager, false);
      });
    }
  }
  return hasPage(found) ? found : undefined;
}

export function readText(context: common.Context, path: string): string {
  const home = findModule(context, [path]);
  if (home === undefined) {
    throw new Error(`no module of the app has rawfile/${path}`);
  }
  return util.TextDecoder.create('utf-8').decodeToString(home.files.getRawFileContentSync(path));
}

/** Answers the requests of one bundled page, all from the module in which its first file was found. */
export class RawfileServer {
  private readonly context: common.Context;
  private readonly handle: number;
  private home: AppModule | undefined = undefined;

  constructor(context: common.Context, handle: number) {
    this.context = context;
    this.handle = handle;
  }

  respond(webRequest: WebResourceRequest): WebResourceResponse | null {
    const range = webRequest.getRequestHeader().find((header: Header) => header.headerKey.toLowerCase() === 'range');
    const fields: FileRequest = {
      url: webRequest.getRequestUrl(),
      isMainFrame: webRequest.isMainFrame(),
      range: range?.headerValue
    };
    const request = JSON.stringify(fields);
    const paths = JSON.parse(native.candidates(this.handle, request)) as string[] | null;
    if (paths === null) {
      return null;
    }
    const response = new WebResourceResponse();
    if (!attempt('rawfile', () => this.fill(response, request, this.find(paths)))) {
      response.setResponseData('Internal Server Error');
      response.setResponseCode(500);
      response.setReasonMessage('Internal Server Error');
    }
    response.setResponseEncoding('utf-8');
    response.setResponseIsReady(true);
    return response;
  }

  private find(paths: string[]): FoundFile | null {
    const home = this.home ?? findModule(this.context, paths);
    this.home = home;
    const path = paths.find((candidate: string) => home?.has(candidate) ?? false);
    if (home === undefined || path === undefined) {
      return null;
    }
    const size = home.withFile<number>(path, (file: resourceManager.RawFileDescriptor) => file.length);
    return { path: path, size: size, isInOnlyHap: home.isOnlyHap };
  }

  /** However large the file is, it never enters ArkTS. */
  private fill(response: WebResourceResponse, request: string, file: FoundFile | null): void {
    const reply = JSON.parse(native.reply(this.handle, request, JSON.stringify(file))) as Reply;
    if (file === null || this.home === undefined) {
      response.setResponseData(reply.reason);
    } else if (reply.body === 'rawfile') {
      response.setResponseData($rawfile(file.path));
    } else {
      response.setResponseData(this.home.withFile<number>(file.path, (source: resourceManager.RawFileDescriptor) =>
        native.copyRange(source.fd, source.offset + reply.start, reply.length, reply.skipped, this.context.cacheDir)));
    }
    response.setResponseMimeType(reply.mimeType);
    response.setResponseHeader(reply.headers.map((header: ReplyHeader): Header =>
      ({ headerKey: header.headerKey, headerValue: header.headerValue })));
    response.setResponseCode(reply.status);
    response.setReasonMessage(reply.reason);
  }
}

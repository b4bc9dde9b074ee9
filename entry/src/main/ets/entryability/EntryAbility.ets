import { UIAbility, Want } from '@kit.AbilityKit';
import { window } from '@kit.ArkUI';
import { webview } from '@kit.ArkWeb';
import { hilog } from '@kit.PerformanceAnalysisKit';
import BuildProfile from 'BuildProfile';
import { drillRequests } from '../model/DrillRequests';

export default class EntryAbility extends UIAbility {
  onCreate(want: Want): void {
    drillRequests.submit(want);
  }

  /** `aa start` on an app that is already running. */
  onNewWant(want: Want): void {
    drillRequests.submit(want);
  }

  onWindowStageCreate(stage: window.WindowStage): void {
    webview.WebviewController.setWebDebuggingAccess(BuildProfile.DEBUG);
    stage.loadContent('pages/WebGLRecoveryPage')
      .catch((error: Error) => hilog.error(0, 'SceneReviveDemo', 'loadContent: %{public}s', error.message));
  }
}

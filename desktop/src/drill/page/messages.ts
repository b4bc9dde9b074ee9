/** The console line by which the probe asks the app for a GPU crash. */
export const CRASH_REQUEST = 'SceneRevive drill: crash the GPU process';

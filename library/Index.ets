export { ReviveCover } from './src/main/ets/ReviveCover';
export { RevivePage } from './src/main/ets/RevivePage';
export { ReviveWeb } from './src/main/ets/ReviveWeb';
export { WebHooks } from './src/main/ets/WebHooks';
export type { LoadRequest, PreparedLoad, ReviveOptions } from './src/main/ets/options';
export type { ReviveObserver } from './src/main/ets/RevivePage';
export type { WebSettings } from './src/main/ets/WebSettings';
export type {
  Area, Cause, Cover, Incident, Outcome, Quality, Resources, ReviveEvent, State, Step, Summary, TrailEntry, ViewModel
} from 'libscenerevive.so';

// Run at document start: records what views say, and stands in for the app's bridge.
(() => {
  Object.assign(globalThis, { views: [], trail: [], changes: [], calls: [] });
  globalThis[Symbol.for('scenerevive.inspector')] = {
    register(view) {
      views.push(view);
      view.observe((change) => {
        changes.push(change);
        const place = `${change.state}@${change.epoch}`;
        if (change.callbackEpoch !== undefined) trail.push(`drop@${change.callbackEpoch}`);
        else if (view.lastPlace !== place) trail.push(place);
        view.lastPlace = place;
      });
    },
  };
  const method = (name, answer) => (json) => {
    calls.push({ method: name, ...JSON.parse(json) });
    return JSON.stringify({ accepted: true, pageEpoch: 3, contextEpoch: 17, ...answer?.() });
  };
  globalThis.RecoveryBridge = {
    hello: method('hello', () => ({ taskId: `task-${views.length}`, quality: 'full', ...globalThis.welcome })),
    report: method('report'),
    checkpoint: method('checkpoint'),
  };
  globalThis.lose = (view = views.at(-1)) => view.context.getExtension('WEBGL_lose_context').loseContext();
  globalThis.loseForGood = (view = views.at(-1)) => {
    view.context.getExtension('WEBGL_lose_context').restoreContext = () => {};
    lose(view);
  };
  globalThis.at = (state, epoch, view = views.at(-1)) => view?.state === state && view.epoch === epoch;
  globalThis.settledAt = (epoch) => at('READY', epoch) && views.at(-1).settled;
})();

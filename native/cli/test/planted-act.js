// Plants one fault for each of the drill's checks in examples/three, in the order in which drill-host.test.ts meets them.
export default function () {
  const testing = globalThis.sceneReviveTesting;
  if (!testing) return;
  const app = document.querySelector('#app');
  const poster = new Image();
  poster.style.cssText = 'position:fixed;inset:0;width:100%;height:100%;z-index:9';
  const plants = [
    () => {
      addEventListener('resize', () => {});
      app.style.filter = 'invert()';
    },
    () => {
      poster.src = testing.view().originalCanvas.toDataURL();
      document.body.append(poster);
    },
  ];
  testing.view().observe(({ state }) => state === 'RESTORING' && plants.shift()?.());
  document.addEventListener('visibilitychange', () => {
    poster.remove();
    app.style.opacity = '0';
  });

  const { checkpoint } = RecoveryBridge;
  RecoveryBridge.checkpoint = (json) => checkpoint.call(RecoveryBridge, json.replace('"camera":', '"unknown":'));
  history.pushState(null, '', '/sofa');
}

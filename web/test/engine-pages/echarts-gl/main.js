// A 3D bar chart with shadows and labels. ClayGL draws it on demand, and smooths it over several frames.
const bars = (step) => Array.from({ length: 16 }, (_, i) => [i % 4, i >> 2, 1 + ((i * step) % 9)]);
const chart = echarts.init(document.getElementById('view'));
chart.setOption({
  animation: false,
  xAxis3D: { type: 'category' },
  yAxis3D: { type: 'category' },
  zAxis3D: { type: 'value' },
  grid3D: { light: { main: { shadow: true, shadowQuality: 'low' } } },
  series: [{ type: 'bar3D', shading: 'lambert', data: bars(5) }],
});

window.change = () => chart.setOption({ series: [{ data: bars(7) }] });

// A heat map, points and text on AntV L7, drawn on demand.
import { HeatmapLayer, Map as PlainMap, PointLayer, Scene } from '@antv/l7';

const parser = { type: 'json', x: 'x', y: 'y' };
const places = (step) =>
  Array.from({ length: 12 }, (_, i) => ({
    x: 121.3 + (i % 4) * 0.1,
    y: 31.1 + (i >> 2) * 0.1,
    count: 1 + ((i * step) % 9),
  }));
const scene = new Scene({ id: 'view', logoVisible: false, map: new PlainMap({ center: [121.45, 31.2], zoom: 8.5 }) });

scene.on('loaded', () => {
  const rampColors = { colors: ['#2040ff', '#20c060', '#ff4020'], positions: [0, 0.5, 1] };
  const layers = [
    new HeatmapLayer().shape('heatmap').size('count', [0, 1]).style({ radius: 30, intensity: 2, rampColors }),
    new PointLayer().shape('circle').size('count', [4, 14]).color('#f0a020'),
    new PointLayer().shape('count', 'text').size(14).color('#000'),
  ];
  for (const layer of layers) scene.addLayer(layer.source(places(5), { parser }));
  window.change = () => {
    for (const layer of layers) layer.setData(places(7), { parser });
  };
});

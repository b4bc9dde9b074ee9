// The debug build's entry. The audit is imported first, so that it sees everything the viewer makes.
import 'scenerevive/testing';
import './main.ts';
import { drill, fault, stop } from './drill.ts';

Object.assign(window, { viewerDebug: { fault, drill, stop } });

const query = new URLSearchParams(location.search);
if (query.has('drill')) drill(Number(query.get('drill')), query.get('faults') ?? '', Number(query.get('seed') ?? 0));

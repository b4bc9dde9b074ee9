import 'scenerevive/guard';
import { attach } from 'scenerevive/three';
import { startOwnLoop } from './app.ts';

const { renderer, scene, camera } = await startOwnLoop();
workload.view = attach(renderer, { scene, camera });

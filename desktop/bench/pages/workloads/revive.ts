import { revive } from 'scenerevive/three';
import { build, container, createRenderer } from './app.ts';

workload.view = revive({ container, createRenderer, build });

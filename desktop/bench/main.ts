import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { measureBundles } from './bundle-size.ts';
import { drawChart } from './chart.ts';
import { timeDrills } from './drill-time.ts';
import { measureFrameCost } from './frame-cost.ts';
import { measureHosted } from './hosted.ts';
import { measureJank } from './jank.ts';
import { describeMachine } from './machine.ts';
import { type Options, parseOptions, USAGE } from './options.ts';
import { measureRecoveries } from './recovery.ts';
import { formatReport } from './report.ts';
import type { Results } from './results.ts';
import { Site } from './site.ts';
import { soakWorkloads } from './soak.ts';
import { measureTrim } from './trim.ts';
import { measureWorkloads } from './workloads.ts';

async function run(options: Options): Promise<void> {
  const { suites, out } = options;
  await mkdir(out, { recursive: true });
  const results: Results = { machine: await describeMachine(options.drivers) };
  const site = await Site.start(options.baseline);
  try {
    if (suites.includes('recovery')) results.recovery = await measureRecoveries(site, options);
    if (suites.includes('jank')) results.jank = await measureJank(site, options);
    if (suites.includes('frames')) results.frames = await measureFrameCost(site, options);
    if (suites.includes('workloads')) results.workloads = await measureWorkloads(site, options);
    if (suites.includes('soak')) results.soak = await soakWorkloads(site, options);
    if (suites.includes('trim')) results.trim = await measureTrim(site, options);
    if (suites.includes('hosted')) results.hosted = await measureHosted(options);
    if (suites.includes('drill')) results.drills = await timeDrills(site);
    if (suites.includes('size')) results.bundles = await measureBundles();
  } finally {
    await site.close();
    // What was measured before a suite failed is still worth having.
    if (Object.keys(results).length > 1) await publish(results, out);
  }
}

async function publish(results: Results, out: string): Promise<void> {
  const report = formatReport(results);
  await writeFile(join(out, 'results.md'), report);
  await writeFile(join(out, 'results.json'), JSON.stringify(results, null, 1));
  if (results.recovery) await writeFile(join(out, 'recovery.svg'), drawChart(results.recovery));
  console.log(`\n${report}\nThe samples, the chart and the pictures are in ${out}`);
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) console.log(USAGE);
  else await run(options);
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 2;
}

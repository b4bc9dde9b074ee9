import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** Runs a set-up command with its output on stderr. */
export function runSetup(command: string, args: string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(command, args, { env, stdio: ['ignore', 2, 2] }).status === 0;
}

function isInstalled(name: string): boolean {
  return spawnSync('dpkg', ['--status', name], { encoding: 'utf8' }).stdout?.includes('Status: install ok installed');
}

/** Installs those of the packages that are missing, as root on Debian. Elsewhere they are left to the user. */
export function installDebianPackages(names: string[]): void {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) return;
  const missing = names.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  console.error(`Installing Debian's ${missing.join(', ')}.`);
  runSetup('apt-get', ['update', '-qq']);
  runSetup('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...missing]);
}

export function installMesa(): void {
  installDebianPackages(['libegl1', 'libgles2', 'libegl-mesa0', 'libgl1-mesa-dri']);
}

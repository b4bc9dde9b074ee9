import { BadInput, firstLine } from './bad-input.ts';
import { printable } from './format.ts';

/** Runs a command whose result is whether it held. Exit 0 if so, 1 if not or if it broke off, 2 on bad input. */
export async function runCommand(name: string, command: () => Promise<boolean>): Promise<void> {
  try {
    process.exitCode = (await command()) ? 0 : 1;
  } catch (error) {
    console.error(`${name}: ${printable(firstLine(error))}`);
    process.exitCode = error instanceof BadInput ? 2 : 1;
  }
}

/** Lets the exit handlers clear up after Ctrl+C. */
export function exitOnInterrupt(): void {
  process.once('SIGINT', () => process.exit(130));
}

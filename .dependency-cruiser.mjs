// `npm run check:layers`: the rules for imports within web/src. Imports of types count.

const SRC = '^web/src/';
const LEDGER = `${SRC}ledger/`;
const ENTRY = `${SRC}[^/]+$`;
/** Highest first. The entries, which are the files at the top of web/src, stand above them all. */
const LAYERS = ['testing', 'adapters', 'view', 'gpu', 'dom', 'recovery', 'ledger', 'generated'];
const LEDGER_LAYERS = ['proxy', 'restore', 'readback', 'tracking', 'replay', 'state', 'memory', 'webgl'];

/**
 * Rules that keep each folder under `root` from importing one that comes before it in `layers`.
 * @param {string} root @param {string[]} layers @returns {import('dependency-cruiser').IForbiddenRuleType[]}
 */
function importsPointDown(root, layers) {
  return layers.slice(1).map((layer, index) => ({
    name: `${layer}-imports-upward`,
    from: { path: `${root}${layer}/` },
    to: { path: layers.slice(0, index + 1).map((above) => `${root}${above}/`) },
  }));
}

/** @type {import('dependency-cruiser').IForbiddenRuleType[]} */
const rules = [
  { name: 'no-cycle', from: {}, to: { circular: true } },
  ...importsPointDown(SRC, LAYERS),
  ...importsPointDown(LEDGER, LEDGER_LAYERS),
  { name: 'ledger-folder-has-no-layer', from: {}, to: { path: `${LEDGER}(?!(${LEDGER_LAYERS.join('|')})/)[^/]+/` } },
  { name: 'entry-is-imported', from: {}, to: { path: ENTRY } },
  { name: 'folder-has-no-layer', from: {}, to: { pathNot: [ENTRY, ...LAYERS.map((layer) => `${SRC}${layer}/`)] } },
  {
    name: 'ledger-only-through-index',
    from: { pathNot: LEDGER },
    to: { path: LEDGER, pathNot: `${LEDGER}index\\.ts$` },
  },
  { name: 'ledger-imports-no-other-folder', from: { path: LEDGER }, to: { pathNot: LEDGER } },
];

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: { includeOnly: SRC, tsPreCompilationDeps: true },
};

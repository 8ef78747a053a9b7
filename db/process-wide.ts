/** The command and the Next.js build are two bundles in one process, so a module's own variable would exist twice. */
export function processWide<Value>(name: string, make: () => Value): Value {
  const key = Symbol.for(`evidence-workbench.${name}`);
  const holder = globalThis as Record<symbol, Value | undefined>;
  holder[key] ??= make();
  return holder[key];
}

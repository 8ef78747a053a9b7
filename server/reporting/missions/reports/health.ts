import type { Block } from "@/server/contract/records/mission/document";
import type { Debt, Signal } from "@/server/contract/records/mission/state";
import { heading, list, section, table, text } from "@/server/reporting/blocks";
import { type Gaps, summarizeDebt, summarizeGaps } from "@/server/rules/missions/debt";
import { type Basis, counted, percent, type Report } from "./layout";

export type Health = { signals: Signal[]; any_triggered: boolean; debt: Debt | null; gaps: Gaps | null };

export function health({ mission, series, signals }: Basis): Report<Health> {
  const debt = summarizeDebt(mission);
  const gaps = summarizeGaps(mission);
  const triggered = signals.filter((signal) => signal.triggered);
  const unknown = signals.filter(({ value }) => value === null).length;
  const rows = signals.map(({ name, value, threshold, triggered, detail }) => [
    name,
    value,
    threshold,
    triggered ? "TRIGGERED" : value === null ? "UNKNOWN" : "OK",
    detail,
  ]);
  return {
    values: { signals, any_triggered: triggered.length > 0, debt, gaps },
    blocks: [
      ...section("Debt", debtBlocks(debt)),
      ...section("Gaps", gapBlocks(gaps)),
      heading("Signals"),
      ...(series.length > 1 ? [text(`These span the ${series.length} missions of its series.`)] : []),
      ...table(["Signal", "Value", "Threshold", "State", "Working"], rows),
      heading("Required actions"),
      ...list(
        triggered.map(({ name, mandatory_response }) => `${name}: ${mandatory_response}`),
        unknown === 0
          ? "All clear: no signal is triggered."
          : `No signal is triggered, but ${unknown} of ${signals.length} could not be measured.`,
      ),
    ],
  };
}

function debtBlocks(debt: Debt | null): Block[] {
  if (!debt) return [text("Unknown: there is no debt register.")];
  if (debt.total === 0) return [text("The register is empty.")];
  return [
    text(`Open: ${debt.open} of ${debt.total}${debt.open > 0 ? ` (${counted(debt.openBySeverity)})` : ""}.`),
    heading("The whole register, open or not", 3),
    ...list([
      `By status: ${counted(debt.byStatus)}`,
      `By severity: ${counted(debt.bySeverity)}`,
      `By kind: ${counted(debt.byKind)}`,
    ]),
  ];
}

function gapBlocks(gaps: Gaps | null): Block[] {
  if (!gaps) return [text("Unknown: there is no gap assessment.")];
  const { delivered, partial, missing, cut, added, closureRatio } = gaps;
  const groups = {
    "Fully delivered": delivered,
    "Partly delivered": partial,
    "Not delivered": missing,
    "Cut on purpose": cut,
    "Added unplanned": added,
  };
  return [
    text(
      `Closure ratio: ${percent(closureRatio)} (${delivered.length} fully, ${partial.length} partly and ${missing.length} not delivered).`,
    ),
    ...Object.entries(groups).flatMap(([title, items]) => section(title, list(items), 3)),
  ];
}

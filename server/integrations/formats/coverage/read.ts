// Reads LCOV, Cobertura and Go's profile, each known by its content.

import { SaxesParser } from "saxes";
import { xmlText } from "@/server/integrations/formats/junit/report";
import { type SourceFile, unreadable } from "@/server/integrations/formats/reading";
import { CoverageReport } from "./report";

const AGAIN = "Let the tests finish, and write it again.";
const LCOV_START = /^\s*(?:TN:|SF:|#)/;
const LCOV_HITS = /^DA:(\d+),(-?\d[\d.e+]*)(?:,.*)?$/i;
const GO_BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$/;

export function readCoverage({ path, bytes }: SourceFile): CoverageReport {
  const report = new CoverageReport(path);
  const text = xmlText(bytes).trimEnd();
  if (/^\s*</.test(text)) readCobertura(text, report);
  else if (/^\s*mode:/.test(text)) readGoProfile(text, report);
  else if (LCOV_START.test(text)) readLcov(text, report);
  else
    throw unreadable(
      path,
      text ? "it is not LCOV, Cobertura or a profile of Go's." : `it is empty. ${AGAIN}`,
    );
  return report;
}

function readLcov(text: string, report: CoverageReport): void {
  let file: string | undefined;
  const last = forEachLine(text, (line, at) => {
    if (line.startsWith("DA:")) {
      const [, number, hits] = LCOV_HITS.exec(line) ?? [];
      if (file === undefined || !number) throw cutOff(report, at);
      // A counter that has overflowed is negative.
      report.mark(file, Number(number), Math.abs(Number(hits)));
    } else if (line.startsWith("SF:")) {
      if (file !== undefined) throw cutOff(report, at);
      file = line.slice(3);
      report.name(file);
    } else if (line === "end_of_record") file = undefined;
  });
  if (file !== undefined) throw cutOff(report, last);
}

function readGoProfile(text: string, report: CoverageReport): void {
  forEachLine(text, (line, at) => {
    if (line.startsWith("mode:")) return;
    const [, file, from, to, statements, hits] = GO_BLOCK.exec(line) ?? [];
    if (!file) throw cutOff(report, at);
    if (statements === "0") report.name(file);
    else for (let each = Number(to); each >= Number(from); each--) report.mark(file, each, Number(hits));
  });
}

function readCobertura(text: string, report: CoverageReport): void {
  const parser = new SaxesParser({ xmlns: false });
  const body = text.trimStart();
  const blankLines = text.slice(0, text.length - body.length).split("\n").length - 1;
  const refuse = (complaint: string): never => {
    throw unreadable(report.path, complaint, blankLines + parser.line);
  };
  let tag: string | undefined;
  let file = "";
  parser.on("error", () => refuse(`the XML is malformed or cut off. ${AGAIN}`));
  parser.on("opentag", ({ name, attributes }) => {
    // Clover's root has the same name.
    if (name === "project" || (tag === undefined && name !== "coverage"))
      refuse("this XML is not Cobertura. Have the runner write that, or LCOV.");
    tag = name;
    if (name === "class") {
      file = attributes.filename ?? refuse("a class names no file.");
      report.name(file);
    }
    if (name !== "line") return;
    const [line, hits] = [Number(attributes.number), Number(attributes.hits)];
    if (!Number.isInteger(line) || Number.isNaN(hits)) refuse("a line lacks its number or its hits.");
    report.mark(file, line, hits);
  });
  parser.on("text", (source) => {
    if (tag === "source" && source.trim()) report.sources.push(source.trim());
  });
  parser.write(body).close();
}

/** Skips empty lines, and gives the last one's number. A list of all lines would take many times the text's memory. */
function forEachLine(text: string, take: (line: string, at: number) => void): number {
  let at = 0;
  for (const [row] of text.matchAll(/.*(?:\r\n|[\r\n]|$)/g)) {
    const line = row.trim();
    if (row) at++;
    if (line) take(line, at);
  }
  return at;
}

function cutOff({ path }: CoverageReport, line: number): Error {
  return unreadable(path, `it is cut off or damaged here. ${AGAIN}`, line);
}

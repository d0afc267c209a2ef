// Formatting of numbers, durations and ClassAd values as text.

const JOB_STATES = ["", "idle", "running", "removed", "completed", "held", "running", "suspended"];

export const getJobState = (job) => JOB_STATES[job.JobStatus];

export const formatNumber = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });

export const formatCount = (count, noun) =>
  `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sumNumbers = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const getNowSeconds = () => Date.now() / 1000;

export const getNonzeroEntries = (counts) =>
  Object.entries(counts).filter(([, count]) => count > 0);

export function formatSize(megabytes) {
  if (megabytes > 0 && megabytes < 1) {
    return `${formatNumber(megabytes * 1024)} KB`;
  }
  return megabytes >= 1024
    ? `${formatNumber(megabytes / 1024)} GB`
    : `${formatNumber(megabytes)} MB`;
}

export function formatDuration(seconds) {
  const totalSeconds = Math.max(0, Math.floor(seconds));
  const units = [
    [Math.floor(totalSeconds / 86400), "d"],
    [Math.floor(totalSeconds / 3600) % 24, "h"],
    [Math.floor(totalSeconds / 60) % 60, "m"],
    [totalSeconds % 60, "s"],
  ];
  const firstIndex = units.findIndex(([amount, unit]) => amount > 0 || unit === "s");
  return units
    .slice(firstIndex, firstIndex + 2)
    .map((unit) => unit.join(""))
    .join(" ");
}

/** Formats a value of an ad's JSON in ClassAd syntax. */
export function formatAdValue(value) {
  if (typeof value === "string") {
    return value.match(/^\/Expr\((.*)\)\/$/s)?.[1] ?? JSON.stringify(value);
  } else if (Array.isArray(value)) {
    return `{ ${value.map(formatAdValue).join(", ")} }`;
  } else if (value && typeof value === "object") {
    const entries = Object.entries(value).map(([name, item]) => `${name} = ${formatAdValue(item)}`);
    return `[ ${entries.join("; ")} ]`;
  }
  return String(value ?? "undefined");
}

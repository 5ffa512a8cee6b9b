// Words numbers, times and ids for a person.
import { host } from "./host.js";

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} id Such as days_until_full. */
export const spelledOut = (id) => capitalized(id.replaceAll("_", " "));

/** @param {(string | number | boolean | undefined)[]} parts Those that are false or empty are left out. */
export const dotted = (parts) => parts.filter(Boolean).join(" · ");

/** @type {(owner: string | undefined, name: string) => string} */
export const within = (owner, name) => (owner ? `${owner}: ${name}` : name);

/**
 * Reads a table by a key that comes from outside, and so may be "constructor".
 * @template Value
 * @param {Record<string, Value>} table
 * @param {string} key
 */
export const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/** @param {number} gib */
export function sizeText(gib) {
  if (gib > 0 && gib < 1) return `${Math.round(gib * 1024)} MiB`;
  return gib >= 1024 ? `${Number((gib / 1024).toFixed(1))} TiB` : `${Number(gib.toFixed(gib < 10 && gib > -10 ? 1 : 0))} GiB`;
}

/** @param {number} hours */
export const spanText = (hours) => (hours < 1 ? "under an hour" : hours < 48 ? count(Math.floor(hours), "hour") : count(Math.floor(hours / 24), "day"));

/** @type {Intl.DateTimeFormatOptions} */
export const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
/** @type {Intl.DateTimeFormatOptions} */
export const day = { month: "short", day: "numeric" };

/**
 * Words a time in the host's language and zone.
 * @param {Date} date
 * @param {Intl.DateTimeFormatOptions} options
 */
export function dateText(date, options) {
  try {
    return date.toLocaleString(host.context.locale, { ...options, timeZone: host.context.timeZone });
  } catch {
    return date.toLocaleString(undefined, options); // The host's locale or zone is unknown to this browser.
  }
}

/**
 * Rewrites the ISO times in a sentence. One that is part of a name, as in a snapshot's, stays.
 * @param {string} text
 */
export function withLocalTimes(text) {
  return text.replace(/(?<=^| )\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?Z(?=$|[ ,;.)])/g, (iso) => {
    const date = new Date(iso);
    if (Number.isNaN(date.getTime())) return iso;
    return dateText(date, { ...day, ...clock, year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric" });
  });
}

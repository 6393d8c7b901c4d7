// A bundle as a file: its shape, and what its signature covers. docs/bundles.md has the format.
"use strict";

const LARGEST_BUNDLE = 256 * 2 ** 20;
const DEEPEST_EVENT = 64;

/** A number such as `1.0`, whose spelling JavaScript would lose and the signature covers. */
class Spelled {
  constructor(source) {
    this.source = source;
  }
}

const isObject = (value) => value?.constructor !== Spelled && typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value) => typeof value === "string";
const isHex = (digits) => (value) => isText(value) && value.length === digits && /^[0-9a-f]*$/.test(value);
const isTexts = (value) => isObject(value) && Object.values(value).every(isText);
const optional = (test) => (value) => value === undefined || test(value);

const BUNDLE_KEYS = {
  format: isText, version: Number.isInteger, code: isText, names: isTexts, luck: isTexts, texts: isTexts,
  events: Array.isArray, signer: isHex(64), signature: isHex(128),
};
const RECORD_KEYS = {
  number: Number.isInteger, event: optional(isObject), nonce: optional(isHex(32)), data: optional(isText),
  digest: optional(isHex(64)), head: isHex(64),
};

/** From a File or a Blob. Throws Uncheckable: a file that is no bundle shows nothing about any game. */
async function readBundle(file) {
  if (file.size > LARGEST_BUNDLE) {
    const cure = "`rollkeeper verify --max-size` reads a larger one.";
    throw new Uncheckable(`The file is over the limit of ${LARGEST_BUNDLE / 2 ** 20} MiB. ${cure}`);
  }
  const { text, isGuess } = decodeText(new Uint8Array(await file.arrayBuffer()));
  const { bundle, keys } = parseJson(text);
  // With a repeated key, a reader could see one value while the other is checked.
  if (keysIn(text) > keys) throw malformed("an object has the same key twice");
  if (!isObject(bundle) || bundle.format !== "rollkeeper-bundle") {
    throw new Uncheckable("The file is not a Rollkeeper bundle. `rollkeeper export` writes one.");
  }
  if (bundle.version !== 1) throw new Uncheckable("The bundle is not of version 1. A newer release of Rollkeeper may read it.");
  requireShape(bundle, BUNDLE_KEYS, "it");
  bundle.events.forEach((record, index) => {
    requireShape(record, RECORD_KEYS, `event ${index + 1}`);
    if (isDeeperThan(DEEPEST_EVENT, record)) throw malformed(`event ${index + 1} is nested too deeply`);
  });
  if (isGuess && (await isSigned(bundle)) === false) {
    throw new Uncheckable("The file has been saved again in an unknown encoding. Export it again.");
  }
  return bundle;
}

const malformed = (cause) => new Uncheckable(`The bundle is malformed: ${cause}.`);

/** Reads UTF-8 with or without a BOM, UTF-16, and what Windows calls ANSI, whose code page only the signature can confirm. */
function decodeText(bytes) {
  const [first, second] = bytes;
  if ((first === 0xfe && second === 0xff) || first === 0) return { text: new TextDecoder("utf-16be").decode(bytes) };
  if ((first === 0xff && second === 0xfe) || second === 0) return { text: new TextDecoder("utf-16le").decode(bytes) };
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    return { text: new TextDecoder("windows-1252").decode(bytes), isGuess: true };
  }
}

function parseJson(text) {
  // The whole document is also met under a key.
  let keys = -1;
  function revive(key, value, context) {
    if (!Array.isArray(this)) keys++;
    if (/\p{Surrogate}/u.test(isText(value) ? `${key} ${value}` : key)) throw new SyntaxError("half of a character");
    return typeof value === "number" && context && context.source !== String(value) ? new Spelled(context.source) : value;
  }
  try {
    return { bundle: JSON.parse(text, revive), keys };
  } catch (error) {
    throw new Uncheckable(`The file is not JSON, or is cut short (${error.message.slice(0, 80)}). Export it again.`);
  }
}

/** In valid JSON, each colon outside a string follows a key. */
function keysIn(text) {
  let [keys, inString] = [0, false];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === '"') inString = !inString;
    else if (text[at] === ":" && !inString) keys++;
  }
  return keys;
}

function requireShape(object, tests, what) {
  if (!isObject(object)) throw malformed(`${what} is not an object`);
  for (const [key, value] of Object.entries(object)) {
    if (!Object.hasOwn(tests, key)) throw malformed(`${what} has the unknown field \`${key.slice(0, 40)}\``);
    if (value === null) throw malformed(`${what} has a null`);
  }
  for (const [key, test] of Object.entries(tests)) {
    if (!test(object[key])) throw malformed(`${what} has no proper \`${key}\``);
  }
}

function isDeeperThan(levels, value) {
  const inside = Array.isArray(value) || isObject(value) ? Object.values(value) : [];
  return levels < 0 || inside.some((item) => isDeeperThan(levels - 1, item));
}

/** Null if this browser has no Ed25519. */
async function isSigned(bundle) {
  try {
    const key = await crypto.subtle.importKey("raw", fromHex(bundle.signer), "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", key, fromHex(bundle.signature), signedBytes(bundle));
  } catch (error) {
    if (error.name === "NotSupportedError") return null;
    // Only a signer that is no key is the bundle's fault.
    if (error.name === "DataError") return false;
    throw error;
  }
}

function signedBytes(bundle) {
  const { signature, ...unsigned } = bundle;
  return utf8(canonical(unsigned));
}

function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return value instanceof Spelled ? value.source : JSON.stringify(value);
  const pairs = Object.keys(value).sort(byCodePoint).map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${pairs.join(",")}}`;
}

/** JavaScript's own order is by UTF-16 unit, which puts an emoji too early. */
function byCodePoint(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

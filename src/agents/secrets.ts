const SECRET_NAME = /(KEY|TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)?|_PWD|CREDENTIALS?|AUTH|COOKIE)(_|\d*$)/i;
const SWITCH = /^(0|1|true|false|yes|no|on|off)?$/i;
const SHORTEST = 8;

// Values that ordinary output is full of, so that hiding them would ruin it.
const PLAIN = [
  /^[A-Za-z][a-z]{0,11}$/,
  /^(:?(\/[a-z0-9._-]{1,24})+\/?)+$/,
  /^[a-zA-Z_]{1,5}\.UTF-?8$/i,
  /^https?:\/\/[\w.-]+(:\d+)?(\/v\d)?\/?$/,
];

/** The values among the user's variables that a transcript must not show. */
export function secretValues(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, given]) => {
    const value = given.trim();
    const secret = SECRET_NAME.test(name) ? !SWITCH.test(value) : isDistinctive(value);
    return secret ? [value, ...partsOf(value).filter(isDistinctive)] : [];
  });
}

function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST && !PLAIN.some((pattern) => pattern.test(value));
}

/** Pieces that get printed alone: the lines of a private key, the password in a URL. */
function partsOf(value: string): string[] {
  if (value.includes('\n')) return value.split('\n').map((line) => line.trim());
  return URL.canParse(value) ? [new URL(value).password] : [];
}

/**
 * Remembers what the gateway was working on when it died, so that a text which kills it is not taken
 * up again for ever. After one strike it is tried as plain text, and after two it is set aside.
 */
export interface InFlight {
  /** The deaths that are put down to this work. They are forgotten once it has come to an end. */
  strikes(key: string): number;
  /** `key` is a file name. Calls with the same key may overlap. */
  during<T>(key: string, work: () => T | Promise<T>): Promise<T>;
}

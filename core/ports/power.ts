/** The machine's power supply and its idle sleep. */
export interface Power {
  isOnBattery(): Promise<boolean>;
  /**
   * Keeps the machine from idle sleep until `signal` aborts or the gateway dies. Gives the reason if
   * the system refuses or lets go before that. Never rejects.
   */
  keepAwake(signal: AbortSignal): Promise<string | undefined>;
}

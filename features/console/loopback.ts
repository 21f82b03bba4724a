/** A Host header that names this machine. On any port, since a tunnel may choose another. */
export const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

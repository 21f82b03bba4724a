// A proxy that lets nothing through. All that a browser does not reach directly ends here, also the
// requests of workers, sockets and redirects.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export async function openBarrier(reaches: string[]): Promise<{ flags: string[]; close(): void }> {
  const server = createServer(({ socket }) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    flags: [
      `--proxy-server=127.0.0.1:${(server.address() as AddressInfo).port}`,
      // Without the first, all of loopback is reached directly.
      `--proxy-bypass-list=${["<-loopback>", ...reaches].join(";")}`,
      "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
      "--webrtc-ip-handling-policy=disable_non_proxied_udp",
      "--dns-prefetch-disable",
    ],
    close: () => server.close().closeAllConnections(),
  };
}

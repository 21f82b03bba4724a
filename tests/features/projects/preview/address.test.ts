import fc from "fast-check";
import { expect, test } from "vitest";
import { pageAt, pageIn } from "../../../../features/projects/preview/address.ts";

test.each([
  ["3000", "http://localhost:3000/"],
  [":3000/cart?a=1", "http://localhost:3000/cart?a=1"],
  ["Localhost：5173", "http://localhost:5173/"],
  ["0.0.0.0:8000", "http://localhost:8000/"],
  ["https://[::1]:8443/", "https://[::1]:8443/"],
  ["web", undefined],
  ["", undefined],
  ["192.168.1.4:3000", undefined],
  ["http://localhost@example.com", undefined],
  ["127.0.0.1.example.com", undefined],
  ["file://localhost/etc/passwd", undefined],
])("%j is the page %s", (typed, page) => {
  expect(pageAt(typed)?.href).toBe(page);
});

test.each([
  ["curl -fs http://127.0.0.1:8080/health", "http://127.0.0.1:8080/"],
  ["PORT=4000 nohup node server.js", "http://localhost:4000/"],
  ["vite --port 5173", "http://localhost:5173/"],
  ["python3 -m http.server 8001", "http://localhost:8001/"],
  ["kill -0 4242 # report 12", undefined],
])("%j names the page %s", (text, page) => {
  expect(pageIn(text)?.href).toBe(page);
});

test("whatever is typed, a page is on loopback", () => {
  const parts = fc.constantFrom(
    ..."localhost 127.0.0.1 example.com http:// file:// : 80 @ / \\ # .".split(" "),
  );
  fc.assert(
    fc.property(fc.array(parts), (typed) => {
      const origin = pageAt(typed.join(""))?.origin ?? "http://localhost";
      expect(origin).toMatch(/^http:\/\/(([\w.]+\.)?localhost|127\.[\d.]+)(:\d+)?$/);
    }),
  );
});

// The console in real Chromium. Its parts run as one file, so that they share a browser.
import "./journey/chat.ts";
import "./journey/thumb.ts";
import "./journey/views.ts";
import "./journey/access.ts";

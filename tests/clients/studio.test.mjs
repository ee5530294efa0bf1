// One process, so that they share a server and a browser.
import "./studio/server.mjs";
import "./studio/work.mjs";
import "./studio/editing.mjs";
import "./studio/stepping.mjs";
import "./studio/truth.mjs";
import "./studio/usability.mjs";
import "./studio/firefox.mjs";

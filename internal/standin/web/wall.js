import { subscribe } from "./server.js";

// A challenge or outage page has nothing to draw; subscribing reloads it when the wall lifts.
subscribe("", () => {});

// The Deep Research frame, which runs on an origin of its own.
import { draw } from "./dom.js";

new EventSource(`${location.pathname}/events`).onmessage = (event) => draw(document.body, JSON.parse(event.data));

setInterval(() => {
  const countdown = document.querySelector(".countdown");
  if (countdown) countdown.textContent = String(Math.max(0, Number(countdown.textContent) - 1));
}, 1000);

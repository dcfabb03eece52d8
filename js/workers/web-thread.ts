import { takeSeat } from "./thread.js";

self.onmessage = ({ data }) => {
  setTimeout(takeSeat(data));
  self.postMessage("ready");
};

import { workerData } from "node:worker_threads";
import { takeSeat } from "./thread.js";

takeSeat(workerData)();

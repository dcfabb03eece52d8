// A page that leaves the model to a classic worker of its own, which the bundler must build as one file.
globalThis.run = (settings) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL("./worker.mjs", import.meta.url));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(settings);
  });

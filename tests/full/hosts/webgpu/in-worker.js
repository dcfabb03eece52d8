globalThis.inWorker = (script, type, job) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(script, { type });
    worker.onmessage = ({ data }) => (data.results ? resolve(data) : reject(new Error(data)));
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(job);
  });

/** A message handler that answers page.js with what `action` gives for the message. */
export function answer(action) {
  return async ({ data, ports: [port] }) =>
    port.postMessage(await action(data).catch((error) => ({ error: `${error}\n${error.stack}` })));
}

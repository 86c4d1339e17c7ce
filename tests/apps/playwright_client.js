// Runs each line of stdin, a JSON string, as the body of an async function. It prints the value or the error as JSON.
globalThis.chromium = require("playwright-core").chromium;
const AsyncFunction = (async () => {}).constructor;

(async () => {
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    try {
      console.log(JSON.stringify({ value: (await AsyncFunction(JSON.parse(line))()) ?? null }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  }
})();

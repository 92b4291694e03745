// Makes one call with the library named on the command line, at its defaults.
const { STAMPEDE_URL: url, STAMPEDE_METHOD: method } = process.env;

async function withAxios(options) {
  const { default: axios } = await import("axios");
  const { default: axiosRetry } = await import("axios-retry");
  axiosRetry(axios, options(axiosRetry));
  await axios({ url, method });
}

const clients = {
  async got() {
    const { default: got } = await import("got");
    await got(url, { method });
  },
  "axios-retry": () => withAxios(() => ({})),
  "axios-retry-exp": () => withAxios((library) => ({ retryDelay: library.exponentialDelay })),
  async openai() {
    const { default: OpenAI } = await import("openai");
    await new OpenAI({ baseURL: url, apiKey: "none" })[method.toLowerCase()]("/x");
  },
  async "stripe-node"() {
    const { default: Stripe } = await import("stripe");
    const { hostname: host, port } = new URL(url);
    const stripe = new Stripe("sk_test_none", { host, port, protocol: "http" });
    await (method === "POST" ? stripe.customers.create() : stripe.customers.list());
  },
};

await clients[process.argv[2]]().catch(() => {});
process.exit();

// Loaded into Pi for each job: every tool call waits for Voicebox's gate, and lent tools are connected.
export default function (pi) {
  const { VOICEBOX_LENT_URL: url, VOICEBOX_LENT_TOKEN: token } = process.env;
  if (url) {
    pi.registerMcpServer("voicebox", { url, headers: { Authorization: `Bearer ${token}` }, exposure: "direct" });
  }
  pi.on("tool_call", async (event, context) => {
    const call = JSON.stringify({ id: event.toolCallId, tool: event.toolName, input: event.input });
    if (!(await context.ui.confirm("Voicebox permission", call))) {
      return { block: true, reason: "This was not allowed. Do not try it another way." };
    }
  });
}

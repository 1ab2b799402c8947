import { VERSION } from "../../version.ts";
import { fillTemplate, style, viewerScript } from "./assets.ts";
import chatStyle from "./chat.css" with { type: "text" };
import template from "./chat.mustache" with { type: "text" };

/** It holds no candidate, and asks for nothing beyond the default content policy of MCP Apps. */
export async function renderChatPage(toolPrefix: string): Promise<string> {
  const view = { style: style + chatStyle, script: await viewerScript("chat_host") };
  return fillTemplate(template, view, { version: VERSION, toolPrefix });
}

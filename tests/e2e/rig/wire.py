"""The four wire formats. Each turns a `Say` or a `Call` into a JSON body or a list of stream events."""

import json
import secrets

from .steps import Say

LIMIT = "You have reached your usage limit."


def new_id(prefix):
    return f"{prefix}_{secrets.token_hex(12)}"


def tokens(step):
    return getattr(step, "tokens", Say.tokens)


def anthropic_messages(step, request):
    if isinstance(step, Say):
        block, stop = {"type": "text", "text": step.text}, "end_turn"
        empty, delta = {"text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": step.name, "input": step.arguments}
        stop = "tool_use"
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    message = {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "usage": {"input_tokens": tokens(step), "output_tokens": 20},
    }
    if not request.body.get("stream"):
        return {**message, "content": [block], "stop_reason": stop}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


def openai_responses(step, request):
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "name": step.name, "input": step.arguments}
    else:
        item = {"type": "function_call", "name": step.name, "arguments": json.dumps(step.arguments)}
    if not isinstance(step, Say):
        item["call_id"] = new_id("call")
    item["id"] = new_id("item")
    usage = {"input_tokens": tokens(step), "output_tokens": 20, "total_tokens": tokens(step) + 20}
    response = {"id": new_id("resp"), "usage": usage}
    if not request.body.get("stream"):
        return {**response, "object": "response", "status": "completed", "output": [item]}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def openai_chat(step, request):
    if isinstance(step, Say):
        message, finish = {"role": "assistant", "content": step.text}, "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    head = {"id": new_id("chatcmpl"), "created": 0, "model": request.body["model"]}
    usage = {"prompt_tokens": tokens(step), "completion_tokens": 20, "total_tokens": tokens(step) + 20}
    if not request.body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        "[DONE]",
    ]


def gemini(step, request):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    reply = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": tokens(step),
            "candidatesTokenCount": 20,
            "totalTokenCount": tokens(step) + 20,
        },
    }
    return [reply] if "streamGenerateContent" in request.path else reply


# By the end of the request's path.
FORMATS = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}

# Each is sent with status 429.
USAGE_LIMITS = {
    anthropic_messages: {"type": "error", "error": {"type": "rate_limit_error", "message": LIMIT}},
    openai_responses: {"error": {"type": "usage_limit_reached", "message": LIMIT}},
    openai_chat: {"error": {"type": "insufficient_quota", "code": "insufficient_quota", "message": LIMIT}},
    gemini: {
        "error": {
            "code": 429,
            "status": "RESOURCE_EXHAUSTED",
            "message": LIMIT,
            "details": [
                {
                    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                    "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
                }
            ],
        }
    },
}


def event_stream(events):
    lines = []
    for event in events:
        if isinstance(event, dict) and "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(lines)

package wire

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/runner/agent"
)

// chatCost holds the fields in which providers report what they charged.
type chatCost struct {
	// Cost is OpenRouter's. With the user's own key behind it, it is only OpenRouter's fee.
	Cost        any  `json:"cost"`
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
	// Ticks is xAI's, in ten-billionths of a dollar.
	Ticks float64 `json:"cost_in_usd_ticks"`
}

func (c chatCost) dollars() agent.Figure {
	cost, reported := c.Cost.(float64)
	switch {
	case reported && c.OwnKey:
		return agent.Figure(cost + c.CostDetails.Upstream)
	case reported && cost >= 0:
		return agent.Figure(cost)
	case c.Ticks > 0:
		return agent.Figure(c.Ticks / 1e10)
	}
	return agent.Unknown()
}

// reasoningDetails joins the pieces of OpenRouter's `reasoning_details` into the blocks that it wants back.
type reasoningDetails []map[string]any

func (d *reasoningDetails) add(r *reply, pieces []map[string]any) {
	for _, piece := range pieces {
		if !d.continues(piece) {
			r.parts++
			*d = append(*d, map[string]any{})
		}
		block := (*d)[len(*d)-1]
		for key, value := range piece {
			text, isText := value.(string)
			switch {
			case isText && (key == "text" || key == "summary"):
				builder, ok := block[key].(*strings.Builder)
				if !ok {
					builder = new(strings.Builder)
					block[key] = builder
				}
				r.keep(builder, text)
			case block[key] == nil || block[key] == "":
				r.size += len(key) + len(fmt.Sprint(value))
				block[key] = value
			}
		}
	}
}

func (d *reasoningDetails) continues(piece map[string]any) bool {
	if len(*d) == 0 || piece["data"] != nil {
		return false
	}
	last := (*d)[len(*d)-1]
	return fmt.Sprint(last["type"], last["index"]) == fmt.Sprint(piece["type"], piece["index"])
}

func (d *reasoningDetails) whole() []map[string]any {
	for _, block := range *d {
		for key, value := range block {
			if builder, ok := value.(*strings.Builder); ok {
				block[key] = builder.String()
			}
		}
	}
	return *d
}

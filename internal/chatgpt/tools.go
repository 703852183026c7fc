package chatgpt

import (
	"context"
	"fmt"

	"chatgpt-pro/internal/fault"
)

// DeepResearch is the tool whose answer is a report.
const DeepResearch = "deep-research"

// Tools are those of the plus menu that a message can ask for.
var Tools = []string{"web-search", DeepResearch, "create-image"}

// ChooseTool adds a tool to the message. It comes after the text, because clearing the text removes it.
func (p *Page) ChooseTool(ctx context.Context, tool string) error {
	offered := watch[bool](p, "offersTool", tool)
	for attempt := range 3 {
		if err := p.press(ctx, attempt == 1, "aimAtPlus"); err != nil {
			return err
		}
		_, open, err := offered.until(ctx, reactionTime, func(shown bool) bool { return shown })
		if err == nil && open {
			err = p.press(ctx, false, "aimAtTool", tool)
		}
		if err != nil {
			return err
		}
		if !open {
			continue
		}
		if _, chosen, err := p.awaitComposer(ctx, 2*reactionTime, func(c composer) bool { return len(c.Pills) == 1 }); err != nil || chosen {
			return err
		}
	}
	return p.explain(ctx, fault.New("tool.unavailable", fmt.Sprintf("the tool %s could not be chosen, so nothing was sent", tool),
		"check that the account has it; in another language, add its label to tool_"+tool+" under [labels] in your site.toml").With("landmark", "plus"))
}

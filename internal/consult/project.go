package consult

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

// aimAtProject notes the ChatGPT Project in which the run's chat is to begin. A name can only be looked up on the site.
func (s *Service) aimAtProject(request Request, roomsOwn string, run *runs.Run) error {
	site, err := s.site()
	if err != nil {
		return err
	}
	wanted := request.Project
	if wanted == "" && roomsOwn == "" {
		wanted = s.Settings.Project
	}
	if wanted == "" && site.ProjectID(run.Work.StartURL) != "" {
		wanted = run.Work.StartURL
	}
	switch id := site.ProjectID(wanted); {
	case wanted == "" && request.CreateProject:
		return fault.New("input.invalid", "a project cannot be created without a name", "add --project NAME")
	case wanted == "":
	case id != "":
		run.Room.Project, run.Work.StartURL = &runs.ChatProject{ID: id}, chatgpt.ProjectURL(id)
	case strings.Contains(wanted, "://") || strings.ContainsFunc(wanted, unicode.IsControl):
		return fault.New("input.url_invalid", "that is neither a project's name nor its address", "an address looks like https://chatgpt.com/g/g-p-.../project")
	default:
		run.Room.Project = &runs.ChatProject{Name: wanted, Create: request.CreateProject}
		return secrets.Blocked(s.Gate.Scan("the project's name", []byte(wanted)))
	}
	return nil
}

// openStart opens the run's conversation, or the page where its chat begins.
func (d *driver) openStart(ctx context.Context) (chatgpt.View, error) {
	run, project := d.run, d.run.Room.Project
	view, err := d.page.Open(ctx, cmp.Or(run.Room.ConversationURL, run.Work.StartURL), run.Work.ConversationID)
	if err != nil || project == nil || run.Work.ConversationID != "" {
		return view, err
	}
	if project.ID == "" {
		if err := d.page.Unblock(ctx, view); err != nil {
			return view, err
		}
		if project.ID, err = d.page.FindProject(ctx, project.Name, project.Create); err != nil {
			return view, err
		}
		run.Work.StartURL = chatgpt.ProjectURL(project.ID)
		// A fresh load, because the composer can stay bound to the page before.
		if view, err = d.page.Open(ctx, run.Work.StartURL, ""); err != nil {
			return view, err
		}
	}
	if !d.inProject(view.URL) {
		return view, fault.New("project.not_found", "ChatGPT did not open the project "+project.ID, "check its address, and that it belongs to this account")
	}
	return view, nil
}

func (d *driver) inProject(address string) bool {
	site, _ := d.site()
	return site.ProjectID(address) == d.run.Room.Project.ID
}

// checkProject records where the conversation is, from the address that the site settled on.
func (d *driver) checkProject(ctx context.Context) {
	project := d.run.Room.Project
	if project == nil || project.ID == "" {
		return
	}
	view, err := d.page.Look(ctx, d.anchor())
	if project.Verified = err == nil && d.inProject(view.URL); !project.Verified {
		d.warn(fmt.Sprintf("the conversation is not in the project %s; move it there on the site, or begin another with --new", cmp.Or(project.Name, project.ID)))
	}
}

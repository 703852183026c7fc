package main

type loginCmd struct {
	Plain bool `help:"Sign in in a Chrome with no debug port, for providers such as Google that refuse a debugged browser."`
}

func (c *loginCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	if err := service.Login(a.ctx, c.Plain); err != nil {
		return err
	}
	return a.print(map[string]bool{"loggedIn": true}, func(v *view) { v.line("Logged in. The dedicated Chrome keeps the login.") })
}

/* SIGTERM, SIGHUP and SIGINT as something to poll, so that ltui can let its target go first. */
#pragma once

/* Installs the handlers, and ignores SIGPIPE. */
void quit_signals_catch(void);
/* Readable once a signal has come. */
int quit_signals_fd(void);
/* The signal that came, which is then forgotten; 0 if none did. */
int quit_signals_take(void);

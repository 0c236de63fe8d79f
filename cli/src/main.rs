//! The `indenture` command: arguments and presentation.

mod arguments;
mod changes;
mod commands;
mod csv_flags;
mod failure;
mod inputs;
mod options;
mod report;
mod summary;
mod terminal;

use std::process::ExitCode;

use indenture::tooling::{Parameter, files};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

// Columns are built on one thread and freed on another, which the system allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = arguments::parse_arguments();
    Parameter::set_formatter(arguments::format_flag);
    install_signal_handler();
    install_panic_hook();
    match arguments.command.run() {
        Ok(outcome) => outcome.into(),
        Err(failure) => failure.print_error(),
    }
}

/// Removes temporary files on SIGINT and SIGTERM. This has its own thread, since the run may be blocked on a pipe.
fn install_signal_handler() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || {
        // Catching a file-size limit turns it into a failed write, which is reported as a full disk is.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            files::abandon_all(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
}

/// Silences a decoder's panic on a damaged file, which the library catches and reports as a read error.
fn install_panic_hook() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !files::is_reading_table() {
            report_panic(panic);
        }
    }));
}

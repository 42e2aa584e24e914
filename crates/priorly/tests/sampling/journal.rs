//! A run gives the same draws from whichever checkpoint it is carried on.

use std::fs::File;
use std::time::Duration;

use priorly::{Data, Draws, Failure, Infer, Journal, Progress, Settings, StanProgram, StepKind};

/// Saves after every stride, and fails the run after each save.
struct Frail {
    file: File,
    saved: Option<Vec<u8>>,
    deaths: usize,
}

impl Journal for Frail {
    fn draws_file(&mut self) -> Result<File, Failure> {
        Ok(self.file.try_clone()?)
    }

    fn interval(&self) -> Option<Duration> {
        Some(Duration::ZERO)
    }

    fn save(&mut self, progress: Progress) -> Result<(), Failure> {
        ciborium::into_writer(&progress, self.saved.insert(Vec::new()))?;
        self.deaths += 1;
        if progress.has_ended() { Ok(()) } else { Err("killed".into()) }
    }

    fn resume(&mut self) -> Option<(Progress, Option<Draws>)> {
        Some((ciborium::from_reader(self.saved.as_deref()?).unwrap(), None))
    }
}

#[test]
fn every_checkpoint_leads_to_the_same_draws() {
    let funnel = "parameters { real v; vector[3] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }
        generated quantities { real z = normal_rng(v, 1); if (z > 4) print(z); }";
    let mixed = "parameters { real a, b, c; int<lower=0, upper=3> k; } model { a ~ normal(k, 1); b ~ normal(a, 1); c ~ normal(b, 1); }";
    let fixed = Settings { draws: Some(100), chains: 4, ..Settings::seeded(1) };
    let composed = Settings { thinning: 3, warmup: Some(120), ..fixed.clone() }
        .step(["a"], StepKind::Metropolis)
        .step(["b"], StepKind::Slice);
    let extended = Settings { chains: 2, ..Settings::seeded(1) }.step(["a", "b", "c"], StepKind::Metropolis);
    for (text, settings, shows) in
        [(funnel, fixed, "restarted"), (mixed, composed, ""), (mixed, extended, "")]
    {
        let model = StanProgram::parse("test.stan", text).unwrap().bind(&Data::new(), 1).unwrap();
        let whole = model.sample(&settings).unwrap();
        let mut journal = Frail { file: tempfile::tempfile().unwrap(), saved: None, deaths: 0 };
        let attempt = |threads: usize| {
            model
                .sample_with(&Settings { threads: Some(1 + threads % 2), ..settings.clone() }, &mut journal)
                .ok()
        };
        let resumed = (0..5000).find_map(attempt).unwrap();
        assert!(journal.deaths > 40 && whole.summary.warnings.concat().contains(shows));
        assert!(whole.draws.rows() == resumed.draws.rows() && whole.warmup == resumed.warmup);
        assert_eq!(format!("{:?}", whole.summary), format!("{:?}", resumed.summary));
    }
}

//! Damaged models and files give errors, never panics. `PROPTEST_CASES` makes it a longer search.

use priorly::files::{DataSources, Layout, read_counts, read_draws, read_sizes};
use priorly::{Data, StanProgram};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const MODELS: [&str; 3] = [
    r#"functions {
         real g_lpdf(real y, real s) { if (y < 0) reject("low ", y); return -y / s - log(s); }
         tuple(real, vector) f(real x, array[] int k) { real y = x; while (y > 9) y /= 2; return (y, to_vector(k)); }
         vector r(vector y, real a) { return y .^ 3 - a; }
         vector d(real t, vector y, real a) { return -a * y; }
       }
       transformed data { int N = 7; array[N] int k = rep_array(2, N); matrix[2, 3] m = [[1, 2, 3], [4, 5, 7]]; }
       parameters { real<lower=0> s; simplex[3] p; tuple(real, ordered[2]) t; }
       transformed parameters { vector[N] v = f(s, k).2; jacobian += s; }
       model {
         for (n in 2:N) v[n] ~ normal(v[n - 1] * t.1, s) T[0, ];
         3 ~ g(s); k ~ categorical(p);
         target += sum(m * p) + solve_newton(r, [1]', s)[1] + ode_rk45(d, t.2, 0, {1, 2}, s)[2, 1];
       }
       generated quantities { array[2] int z = poisson_rng({s, 2}); print(z, head(v, 2)); }"#,
    r#"parameters { matrix[3, 2] a; row_stochastic_matrix[2, 2] g; cov_matrix[2] c; int<lower=1, upper=3> j; }
       model {
         target += sum(qr_Q(a)) + svd(a).2[1] + trace(matrix_exp(c)) + hmm_marginal(a', g, g[1]');
         a[1:j, 1] ~ student_t(3, 0, 1); c ~ wishart(4, inverse(c + 1) * c');
         {1, 2, 1} ~ categorical_logit_glm(a, [0, 1]', c);
         target += gamma_lccdf(2 | c[1, 1], 1) + csr_matrix_times_vector(1, 2, a[1]', {1, 2}, {1, 3}, c[, 2]);
         target += quantile(a[2], 0.5) + sum(simplex_constrain(a[, 1])) + block(a, 1, 1, 2, 2)[2, 2];
       }"#,
    include_str!("../../../examples/teams.stan"),
];
const WORDS: &str = "0 1 -1 3 40 1e308 0.5 2147483647 not_a_number() ( ) [ ] { } , ; : ' .1 - * / ? ~ = += < while(1) for if else return break \
    real int vector matrix array[2] tuple lower upper a c j s p v N k t.2 target rep_vector(1,0) rep_matrix(1,0,2) rep_array(1,0) #include";
const TABLES: [&[u8]; 5] = [
    b"Title\nhome_team;away_team;home_score;away_score\nA;\"B;\";1;2,0\n\xe9;A;0;3\n",
    b"{\"N\": 1, \"teams\": 2, \"home_team\": [1], \"away_team\": [2], \"home_score\": [[NaN]], \"away_score\": {\"1\": 2}}",
    b".chain,.iteration,lp__,\"labels of teams: [\"\"A\"\"]__\",x\n1,1,0,1,2.5\n1,2,0,1,3\n",
    b"# a\nlp__,x.1:2\n# Adaptation terminated\n0,1\n2,3\n",
    include_bytes!("../../priorly-cli/tests/command/groups.parquet"),
];

/// A place, how many items to cut there, and what to put in: another of its items, or a new one.
type Edits = Vec<(Index, usize, Index, bool)>;

fn edits() -> impl Strategy<Value = Edits> {
    prop::collection::vec((any::<Index>(), 0..3usize, any::<Index>(), any::<bool>()), 0..4)
}

fn edited<T: Clone>(mut items: Vec<T>, others: &[T], edits: Edits) -> Vec<T> {
    for (place, cut, choice, is_new) in edits {
        let (at, item) = (place.index(items.len()), choice.get(if is_new { others } else { &items }).clone());
        items.splice(at..items.len().min(at + cut), [item]);
    }
    items
}

/// Numbers and words, and each other character.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b) || b.is_ascii_whitespace());
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

fn run(text: &str) -> Result<(), priorly::Error> {
    let model = StanProgram::parse("test.stan", text)?.bind(&Data::new(), 1)?;
    let point = vec![1.0; model.dimension()];
    model.density().at(&point)?;
    model.outputs();
    model.find_fault(&point);
    Ok(())
}

#[test]
fn the_models_are_sound_before_they_are_damaged() {
    MODELS[..2].iter().for_each(|text| run(text).unwrap());
}

fn settings() -> ProptestConfig {
    let seed = std::env::var("PROPTEST_RNG_SEED").map_or(1, |own| own.parse().unwrap());
    ProptestConfig { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn a_damaged_model_runs_or_is_refused(model in 0..MODELS.len(), edits in edits()) {
        let text = edited(tokens(MODELS[model]), &Vec::from_iter(WORDS.split_inclusive(' ')), edits).concat();
        if let Err(error) = run(&text) {
            prop_assert!(error.to_string().starts_with("test.stan, line "), "{error} in {text}");
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_is_refused(table in 0..TABLES.len(), edits in edits()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, edited(TABLES[table].to_vec(), b",;\t\n\r\" .-019e\0\xff[]{}#", edits)).unwrap();
        let (path, program) = (file.path(), StanProgram::parse("test.stan", MODELS[2]).unwrap());
        let sources = DataSources { files: vec![path.to_owned()], ..DataSources::default() };
        let outcomes = [
            sources.read(&program).and_then(|data| Ok(program.bind(&data, 1).map(drop)?)),
            read_draws(&[path]).and_then(|draws| Ok(draws.labels().map(drop)?)),
            read_counts(path, &["home_score"]).map(drop),
            read_sizes(path, Layout::Values, &["y"]).map(drop),
            read_sizes(path, Layout::Frequencies, &[]).map(drop),
        ];
        prop_assert!(outcomes.iter().all(|own| matches!(own, Ok(()) | Err(priorly::Error::Input(_)))));
    }
}

//! Asks GitHub's search API how many repositories reach a threshold, within its rate limits.

use std::net::IpAddr;
use std::thread::sleep;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use priorly::Error;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Response, Uri};

use crate::tell;

const TOKEN_VARIABLES: [&str; 2] = ["GITHUB_TOKEN", "GH_TOKEN"];
const TIMEOUT: Duration = Duration::from_secs(60);
/// How often one count is asked for again: after a rate limit, and after a fault or an incomplete search.
const MOST_LIMITS: u32 = 6;
const MOST_RETRIES: u32 = 3;
/// In seconds: the least wait after a limit that names none, as GitHub asks, and the longest that is sat out.
const UNNAMED_WAIT: u64 = 60;
const LONGEST_WAIT: u64 = 3600;

#[derive(Clone, Copy)]
pub(super) struct Count {
    pub repositories: u64,
    /// If not, the search timed out, and there may be more.
    pub is_complete: bool,
}

pub(super) struct Search {
    pub url: String,
    measure: &'static str,
    agent: Agent,
    token: Option<String>,
    /// How many seconds to wait before the next request, and why.
    wait: Option<(u64, String)>,
}

/// What came of one request.
enum Reply {
    Counted(Count),
    /// With the seconds to wait, if the server named them.
    Limited(Option<u64>),
    /// A fault that may pass.
    Fault(String),
}

fn header(response: &Response<ureq::Body>, name: &str) -> Option<u64> {
    response.headers().get(name)?.to_str().ok()?.trim().parse().ok()
}

/// The seconds for which a response asks to be left alone.
fn requested_wait(response: &Response<ureq::Body>) -> Option<u64> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    let reset = header(response, "x-ratelimit-reset")
        .filter(|_| header(response, "x-ratelimit-remaining") == Some(0));
    header(response, "retry-after").max(reset.map(|reset| reset.saturating_sub(now).saturating_add(1)))
}

impl Search {
    pub(super) fn new(api_url: &str, measure: &'static str) -> Result<Search, Error> {
        let uri =
            api_url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        if api_url.contains(['@', '?', '#']) {
            return Err(Error::input("--api-url can't hold a login or a query; put a token in GITHUB_TOKEN"));
        }
        let uri = uri.ok_or_else(|| {
            Error::input(format!("--api-url is {api_url:?}, but must be an https:// or http:// address"))
        })?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local =
            host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());

        let token = TOKEN_VARIABLES.into_iter().find_map(|name| {
            Some((name, std::env::var(name).ok()?.trim().to_owned())).filter(|own| !own.1.is_empty())
        });
        match &token {
            Some((name, token)) if !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(Error::input(format!("{name} holds characters that no token has")));
            }
            Some((name, _)) if uri.scheme_str() == Some("http") && !is_local => {
                return Err(Error::input(format!(
                    "{name} would go to {host} unencrypted; use https://, or unset it"
                )));
            }
            _ => {}
        }
        // A redirect is never followed, so the token goes to no other host.
        let config = Agent::config_builder()
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT))
            .user_agent(concat!("priorly/", env!("CARGO_PKG_VERSION")));
        Ok(Search {
            url: format!("{}/search/repositories", api_url.trim_end_matches('/')),
            measure,
            agent: if is_local { config.proxy(None) } else { config }.build().into(),
            token: token.map(|own| own.1),
            wait: None,
        })
    }

    /// Some words from the server, without the token if it echoed that.
    fn quoted(&self, text: &str) -> String {
        let text = self.token.as_ref().map_or(text.to_owned(), |token| text.replace(token, "[token]"));
        text.chars().filter(|own| !own.is_control()).take(300).collect()
    }

    fn failure(&self, what: &str) -> Error {
        Error::Failed(format!("{} {what}", self.url).into())
    }

    fn ask(&mut self, query: &str) -> Result<Reply, Error> {
        if let Some((seconds, why)) = self.wait.take() {
            if seconds > LONGEST_WAIT {
                return Err(
                    self.failure(&format!("asks for a wait of {seconds} s, which is too long to sit out"))
                );
            }
            tell("note", &format!("waiting {seconds} s, because {why}"));
            sleep(Duration::from_secs(seconds));
        }
        let mut request = (self.agent.get(&self.url).query("q", query).query("per_page", "1"))
            .header("Accept", "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let exchange =
            request.call().and_then(|mut response| Ok((response.body_mut().read_to_vec()?, response)));
        let (body, response) = match exchange {
            Ok((body, response)) => (serde_json::from_slice(&body).unwrap_or(Value::Null), response),
            Err(error) => {
                return Ok(Reply::Fault(format!("could not be read: {}", self.quoted(&error.to_string()))));
            }
        };
        let (wait, status) = (requested_wait(&response), response.status());
        self.wait = wait.map(|seconds| (seconds, "of the rate limit".to_owned()));
        let message = body["message"].as_str().map_or(String::new(), |own| format!(": {}", self.quoted(own)));
        let answered = format!("answered {status}{message}");
        match status.as_u16() {
            200 => Ok(body["total_count"].as_u64().map_or(
                Reply::Fault("gave no `total_count`".to_owned()),
                |repositories| {
                    Reply::Counted(Count { repositories, is_complete: body["incomplete_results"] != true })
                },
            )),
            403 if wait.is_some() || message.to_lowercase().contains("rate limit") => {
                Ok(Reply::Limited(wait))
            }
            429 => Ok(Reply::Limited(wait)),
            500.. => Ok(Reply::Fault(answered)),
            300..=399 => Err(Error::input(format!(
                "{} {answered}, and redirects are not followed; check --api-url",
                self.url
            ))),
            401 => Err(Error::input(format!("{} {answered}; check the token in GITHUB_TOKEN", self.url))),
            _ => Err(self.failure(&answered)),
        }
    }

    /// How many repositories have at least `threshold`. If no search finishes, the most that one found.
    pub(super) fn count(&mut self, threshold: u64) -> Result<Count, Error> {
        let query = format!("{}:>={threshold}", self.measure);
        let (mut limits, mut retries, mut found) = (0, 0, None);
        loop {
            let why = match self.ask(&query)? {
                Reply::Counted(count) if count.is_complete => return Ok(count),
                Reply::Counted(count) => {
                    found = found.max(Some(count.repositories));
                    "gave incomplete results".to_owned()
                }
                Reply::Limited(_) if limits == MOST_LIMITS => {
                    return Err(self.failure("keeps refusing because of its rate limit"));
                }
                Reply::Limited(wait) => {
                    self.wait =
                        Some((wait.unwrap_or(UNNAMED_WAIT << limits), "of the rate limit".to_owned()));
                    limits += 1;
                    continue;
                }
                Reply::Fault(why) => why,
            };
            if retries == MOST_RETRIES {
                return found
                    .map(|repositories| Count { repositories, is_complete: false })
                    .ok_or_else(|| self.failure(&why));
            }
            // At once, and then after 1 and 2 seconds.
            self.wait = self
                .wait
                .take()
                .max(Some(((1 << retries) / 2, format!("the search for {query} {why}"))))
                .filter(|own| own.0 > 0);
            retries += 1;
        }
    }
}

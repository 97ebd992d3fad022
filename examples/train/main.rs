//! Trains the content model on WCXB (Murrough Foley, CC BY 4.0), and converts its pages out of fold.
//!
//! ```text
//! train fit WCXB MODEL        one model from all the pages
//! train folds WCXB DIR        one model for each fold, from the pages of the other folds' sites
//! train predict WCXB DIR      each page through the model that never saw its site, as JSON
//! ```

mod boost;
mod corpus;
mod descent;
mod labels;
mod vocabulary;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{fs, thread};

use lectern::dom::Dom;
use lectern::extract::content::{CONTEXT_FEATURES, FEATURES, Model, Round, Row, context_features};
use lectern::extract::{Options, extract_with};

use self::corpus::{Page, Sample};
use self::vocabulary::Vocabulary;

const FOLDS: u32 = 5;
/// The second round learns from first-round scores of pages that the first round did not see.
const INNER_FOLDS: u32 = 3;
const FIRST_TREES: usize = 150;
const SECOND_TREES: usize = 250;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [command, corpus, path] = arguments.as_slice() else {
        return Err("usage: train fit|folds|predict WCXB PATH".into());
    };
    let (pages, path) = (corpus::read(Path::new(corpus))?, Path::new(path));
    match command.as_str() {
        "fit" => fs::write(path, fit(&corpus::samples(&pages).iter().collect::<Vec<_>>()).to_bytes())?,
        "folds" => fit_folds(&corpus::samples(&pages), path)?,
        "predict" => predict(&pages, path)?,
        _ => return Err("the command is fit, folds or predict".into()),
    }
    Ok(())
}

fn fit_folds(samples: &[Sample], folder: &Path) -> Outcome {
    fs::create_dir_all(folder)?;
    let fit_fold = |fold: u32| {
        let others: Vec<_> = samples.iter().filter(|sample| sample.site % FOLDS != fold).collect();
        fs::write(folder.join(format!("{fold}.bin")), fit(&others).to_bytes())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..FOLDS).map(|fold| scope.spawn(move || fit_fold(fold))).collect();
        threads.into_iter().try_for_each(|thread| Ok(thread.join().map_err(|_| "training panicked")??))
    })
}

fn fit(samples: &[&Sample]) -> Model {
    let vocabulary = Vocabulary::of(samples);
    let mut rows: Vec<Vec<Row>> = samples.iter().enumerate().map(|(index, it)| vocabulary.rows(it, index)).collect();
    let grow = |rows: &[Vec<Row>], wanted: &dyn Fn(&Sample) -> bool, features, trees| -> Round {
        let chosen = samples.iter().zip(rows).filter(|(sample, _)| wanted(sample));
        let examples =
            chosen.flat_map(|(sample, rows)| rows.iter().zip(&sample.labels)).filter(|(_, it)| it.weight > 0.0);
        let examples: Vec<_> = examples.collect();
        Round { forest: boost::fit(&examples, features, trees), network: descent::fit(&examples, features) }
    };
    let first_features = FEATURES - CONTEXT_FEATURES;
    let first = grow(&rows, &|_| true, first_features, FIRST_TREES);
    for fold in 0..INNER_FOLDS {
        let is_held_out = |sample: &Sample| sample.site / FOLDS % INNER_FOLDS == fold;
        let round = grow(&rows, &|sample| !is_held_out(sample), first_features, FIRST_TREES);
        for (sample, rows) in samples.iter().zip(&mut rows).filter(|(sample, _)| is_held_out(sample)) {
            let scores = round.scores(rows);
            rows.iter_mut().zip(context_features(&sample.segments, &scores)).for_each(|(row, it)| row.set_context(it));
        }
    }
    Model { lexicon: vocabulary.lexicon(), first, second: grow(&rows, &|_| true, FEATURES, SECOND_TREES) }
}

fn predict(pages: &[Page], folder: &Path) -> Outcome {
    let load = |fold| -> Outcome<Model> {
        Ok(Model::from_bytes(&fs::read(folder.join(format!("{fold}.bin")))?).ok_or("stale model: run `train folds`")?)
    };
    let models = (0..FOLDS).map(load).collect::<Outcome<Vec<_>>>()?;
    let mut results = BTreeMap::new();
    for page in pages {
        let model = &models[(page.site % FOLDS) as usize];
        let extracted = extract_with(&Dom::parse(&page.html)?, &page.url, &Options::default(), model)?;
        let result = serde_json::json!({"content": extracted.content, "verdict": extracted.verdict, "botWall": extracted.is_bot_wall});
        results.insert(&page.name, result);
    }
    Ok(serde_json::to_writer(std::io::BufWriter::new(std::io::stdout()), &results)?)
}

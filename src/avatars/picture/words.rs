//! The words that artists use in the names of layers and files, in English and Japanese.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Eye,
    White,
    Sclera,
    Iris,
    Highlight,
    Lid,
    Brow,
    Mouth,
    /// Whatever else is on a face.
    Feature,
    Head,
    Hair,
    Bangs,
    BackHair,
    Front,
    Back,
    Ear,
    Headwear,
    Dangling,
    Body,
    Backdrop,
    /// What is no part of the finished picture.
    Draft,
    /// A dot that marks a joint for another program.
    Pivot,
    Open,
    Shut,
    Talk,
    Silent,
    Blink,
    Usual,
    Not,
    Vowel(usize),
    Mood,
    /// It says nothing here, but may be run together with a word that does.
    Filler,
}

/// An English one may also end in "s".
const WORDS: &[(Word, &str)] = &[
    (Word::Eye, "eye 目 眼 め"),
    (Word::White, "white 白"),
    (Word::Sclera, "sclera 白目 白眼 しろめ"),
    (Word::Iris, "iris irises pupil eyeball 瞳 黒目 瞳孔 虹彩 目玉 眼球 ひとみ"),
    (Word::Highlight, "highlight shine glint sparkle ハイライト 光"),
    (Word::Lid, "lid lash lashes liner eyeline まぶた 瞼 まつげ まつ毛 睫毛 睫 アイライン 目尻 目頭"),
    (Word::Brow, "brow 眉 まゆ 眉毛 まゆげ"),
    (Word::Mouth, "mouth lip teeth tooth tongue 口 くち 唇 くちびる 歯 舌"),
    (
        Word::Feature,
        "nose blush cheek freckle tear glasses sunglasses whisker beard moustache mustache mole crease sweat patch fang 八重歯 鼻 頬 ほほ ほっぺ チーク 照れ 赤面 涙 汗 眼鏡 メガネ めがね 二重 ほくろ 眼帯",
    ),
    (Word::Head, "head face forehead 頭 顔 輪郭 フェイス"),
    (Word::Hair, "hair 髪 ヘア かみ 毛"),
    (Word::Bangs, "bang fringe sidelock forelock sideburn 前髪 横髪 もみあげ サイド髪"),
    (
        Word::BackHair,
        "ponytail pigtail twintail braid 後ろ髪 後髪 うしろ髪 ポニーテール ツインテール ツインテ 三つ編み おさげ 襟足",
    ),
    (Word::Front, "front side 前 横 サイド"),
    (Word::Back, "back rear behind 後 うしろ 奥"),
    (Word::Ear, "ear 耳 みみ ミミ"),
    (
        Word::Headwear,
        "hat cap crown horn halo headband headphone headset hairpin hairclip hairband helmet beret 帽子 角 ツノ 髪飾り カチューシャ ヘアピン ヘッドホン 王冠",
    ),
    (
        Word::Dangling,
        "ribbon bow earring tail ahoge cowlick antenna tassel pendant リボン イヤリング ピアス 耳飾り 尻尾 しっぽ アホ毛 あほ毛",
    ),
    (
        Word::Body,
        "body torso neck chest arm hand shoulder leg clothes clothing outfit shirt dress jacket coat skirt hoodie collar sleeve wing 体 身体 からだ 胴 首 胸 腕 手 肩 脚 足 服 衣装 スカート 襟 袖 袖口 翼 羽",
    ),
    (Word::Backdrop, "background bg backdrop paper 背景 用紙"),
    (Word::Draft, "sketch draft guide rough reference ref 下書き 下描き ラフ アタリ ガイド 下絵"),
    (Word::Pivot, "pivot"),
    (Word::Open, "open opened 開 あけ あき"),
    (Word::Shut, "close closed shut 閉 とじ つぶり つむり 瞑"),
    (Word::Talk, "talk talking speak speaking speech active 話 喋 しゃべ 口パク"),
    (Word::Silent, "silent silence quiet inactive 無言"),
    (Word::Blink, "blink blinking まばたき 瞬き 目パチ"),
    (Word::Usual, "idle neutral normal default base main 通常 普通 基本 デフォルト ノーマル"),
    (Word::Not, "no not non"),
    (Word::Vowel(0), "a aa ah あ ア"),
    (Word::Vowel(1), "i ih い イ"),
    (Word::Vowel(2), "u ou oo う ウ"),
    (Word::Vowel(3), "e ee eh え エ"),
    (Word::Vowel(4), "o oh お オ"),
    (
        Word::Mood,
        "happy smile smiling laugh joy angry mad sad cry surprised shocked smug wink sleepy half 半 笑 怒 泣 驚 困 悲 にこ ジト ウインク",
    ),
    (
        Word::Filler,
        "left right upper lower top bottom up down inner outer inside line lineart color colour shadow shade shading layer skin cat fox 手前 結び目 縫い目 分け目 枚目 個目 目印 カラフル",
    ),
];

const LONGEST_WORD: usize = 10;

static MEANINGS: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    WORDS.iter().flat_map(|(word, spellings)| spellings.split(' ').map(|text| (text, *word))).collect()
});

/// The runs of letters and of digits in a name. A capital starts a new one.
pub fn tokens(name: &str) -> Vec<String> {
    let kind = |letter: char| (letter.is_alphanumeric(), letter.is_ascii_digit(), letter.is_ascii());
    let letters: Vec<_> = name.chars().take(200).map(crate::base::text::narrow).collect();
    let runs = letters.chunk_by(|a, b| kind(*a) == kind(*b) && !(a.is_lowercase() && b.is_uppercase()));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

pub fn words(name: &str) -> Vec<Word> {
    tokens(name).iter().flat_map(|token| words_of_token(token)).collect()
}

pub fn words_of_token(token: &str) -> Vec<Word> {
    let token = token.to_lowercase();
    if token.is_ascii() { run_together(&token, true).unwrap_or_default() } else { japanese(&token) }
}

/// "eyewhite" is two words, but "heart" has no ear in it: all of a token must be words.
fn run_together(token: &str, is_whole: bool) -> Option<Vec<Word>> {
    if token.is_empty() || (token == "s" && !is_whole) {
        return Some(Vec::new());
    }
    // A longer one could take for ever to rule out.
    if token.len() > 3 * LONGEST_WORD {
        return None;
    }
    (1..=token.len().min(LONGEST_WORD)).rev().find_map(|length| {
        let (first, rest) = token.split_at(length);
        let word = *MEANINGS.get(first)?;
        if (length < 3 || matches!(word, Word::Vowel(_))) && !(is_whole && rest.is_empty()) {
            return None;
        }
        let rest = run_together(rest, false).or_else(|| run_together(rest.strip_prefix('s')?, false))?;
        Some([vec![word], rest].concat())
    })
}

/// Japanese has no spaces, so the longest word at each place counts. A lone kana is a word only by itself, or before
/// or after 口.
fn japanese(token: &str) -> Vec<Word> {
    let letters: Vec<_> = token.chars().collect();
    let is_kana_alone = letters.iter().filter(|letter| **letter != '口').count() == 1;
    let (mut words, mut at) = (Vec::new(), 0);
    while at < letters.len() {
        let word_of = |length: usize| {
            let is_kana = length == 1 && ('ぁ'..='ヶ').contains(&letters[at]);
            let word = MEANINGS.get(String::from_iter(letters.get(at..at + length)?).as_str())?;
            (!is_kana || is_kana_alone).then_some((*word, length))
        };
        let found = (1..=LONGEST_WORD).rev().find_map(word_of);
        words.extend(found.map(|(word, _)| word));
        at += found.map_or(1, |(_, length)| length);
    }
    words
}

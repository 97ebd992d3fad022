//! Screenshots.

#[derive(Clone, Copy)]
pub enum Area {
    Viewport,
    Page,
    /// Left, top, width and height in the viewport.
    Box([f64; 4]),
}

/// A PNG in base64, as browsers give it and as JSON needs it.
#[derive(Debug, Clone)]
pub struct Picture {
    pub base64: String,
    /// The page goes on below the picture's edge.
    pub is_cropped: bool,
}

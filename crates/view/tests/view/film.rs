use carom_view::Film;

use super::*;

#[test]
fn a_film_plays_back_as_the_stills_at_its_times() {
    let ball = Body::new(Shape::sphere(0.5)).position([-2.0, 0.0, 1.0]).velocity([4.0, 0.0, 0.0]);
    let recording = run(Recorder::new(world_of(0.0, 0.5, [ball, floor()]), side_view(2.0)), 2);
    let mut file = Vec::new();
    recording.write_gif(&Film::new(0.0, 1.0, 2.0, 12.0).unwrap(), small(), &mut file, |_| true).unwrap();

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut screen = vec![[0u8; 3]; 160 * 90];
    let mut delays = Vec::new();
    for frame in options.read_info(file.as_slice()).unwrap() {
        let frame = frame.unwrap();
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, &[red, green, blue, alpha]) in frame.buffer.as_chunks().0.iter().enumerate() {
            if alpha > 0 {
                screen[(top + at / width) * 160 + left + at % width] = [red, green, blue];
            }
        }
        let still = recording.still(delays.len() as f64 / 6.0, small(), |_| true).unwrap();
        // The top 30 rows hold the clock.
        let pairs = screen.iter().zip(still.pixels()).skip(30 * 160);
        let worst = pairs.flat_map(|(a, b)| (0..3).map(|i| a[i].abs_diff(b[i]))).max().unwrap();
        assert!(worst < 48, "frame {} is off by {worst}", delays.len());
        delays.push(frame.delay);
    }
    assert_eq!(delays.len(), 7);
    assert_eq!(delays[..6].iter().sum::<u16>(), 50, "one second at double speed");
}

#[test]
fn an_impossible_film_is_refused() {
    for (from, to, speed, rate) in
        [(1.0, 0.0, 1.0, 25.0), (0.0, 1.0, 0.0, 25.0), (0.0, 1.0, 1.0, 60.0), (0.0, 1e9, 1.0, 25.0)]
    {
        assert!(Film::new(from, to, speed, rate).is_err());
    }
}

//! Scenes whose shapes must be found.

use gaussmap_synth::{Scene, THESIS_PRESETS};

use crate::score::{assert_found, faults, find, generate};

macro_rules! scenes {
    ($($name:ident: $fewest:literal, $scene:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_found(&generate($scene), $fewest);
        }
    )*};
}

scenes! {
    all_five_kinds: 1, "demo";
    a_machined_part: 200, "machined-part";

    a_bowed_wall_is_a_plane_and_a_sagging_pipe_a_cylinder: 1, "points = 60000\nnoise = 0.002\nwarp = 0.005\nwarp_length = 9
        part = [{ kind = 'plane', corners = [[0, 0, 0], [8, 0, 0], [8, 0, 3], [0, 0, 3]] },
                { kind = 'cylinder', from = [0, 1, 2], to = [8, 1, 2], radius = 0.1 }]";
    five_metres_of_a_large_tank_are_a_cylinder: 1, "points = 20000\nnoise = 0.005\nwarp = 0.005
        part = [{ kind = 'cylinder', from = [0, 0, 0], to = [0, 0, 4], radius = 10, arc_deg = 29 }]";
    a_slight_taper_is_parted_from_its_cylinders: 1, "points = 60000\nnoise = 0.03
        part = [{ kind = 'cylinder', from = [0, 0, 0], to = [0, 0, 18], radius = 13 },
                { kind = 'cone', from = [0, 0, 18], to = [0, 0, 38], radius = 13, end_radius = 12 },
                { kind = 'cylinder', from = [0, 0, 38], to = [0, 0, 56], radius = 12 }]";
    elbows_are_parted_from_their_pipes: 1, "points = 30000\nnoise = 0.002
        part = [{ kind = 'pipe', path = [[0, 0, 0], [0, 0, 2], [2, 0, 2], [2, 2, 2]], radius = 0.1, bend_radius = 0.3 }]";
    a_small_noisy_pyramid_roof_is_no_cone: 1, "points = 240\nnoise = 0.05
        part = [{ kind = 'pyramid', corners = [[0, 0, 0], [7, 0, 0], [7, 7, 0], [0, 7, 0]], apex = [3.5, 3.5, 2], bottom = false }]";
    a_shadow_does_not_part_a_wall: 1, "points = 40000\nnoise = 0.002\nscanner = [{ position = [0, -5, 1], look_at = [0, 0, 1] }]
        part = [{ kind = 'plane', corners = [[-2.5, 0, 0], [2.5, 0, 0], [2.5, 0, 2], [-2.5, 0, 2]] },
                { kind = 'cylinder', from = [0, -2, 0], to = [0, -2, 2], radius = 0.25 }]";
    distant_coplanar_faces_are_two: 1, "points = 30000\nnoise = 0.002
        part = [{ kind = 'box', base = [0, 0, 0], size = [1, 1, 1] }, { kind = 'box', base = [3, 0, 0], size = [1, 1, 1] }]";
    the_tops_of_near_boxes_and_drums_are_not_one_plane: 1, "points = 60000\nnoise = 0.002
        part = [{ kind = 'box', base = [0, 0, 0], size = [1, 1, 0.7] }, { kind = 'box', base = [1.4, 0, 0], size = [1, 1, 0.7] },
                { kind = 'cylinder', from = [0, 1.4, 0], to = [0, 1.4, 0.7], radius = 0.5 },
                { kind = 'disc', center = [0, 1.4, 0.7], normal = [0, 0, 1], radius = 0.5 }]";
    desks_of_one_height_are_not_one_plane: 1, "points = 60000\nnoise = 0.002
        part = [{ kind = 'disc', center = [0, 0, 0], normal = [0, 0, 1], radius = 4 },
                { kind = 'plane', corners = [[0, 0, 0.7], [1.2, 0, 0.7], [1.2, 0.6, 0.7], [0, 0.6, 0.7]] },
                { kind = 'plane', corners = [[1.8, 0, 0.7], [3, 0, 0.7], [3, 0.6, 0.7], [1.8, 0.6, 0.7]] }]";
    a_low_gable_is_no_giant_cylinder: 1, "points = 800\nnoise = 0.025
        part = [{ kind = 'plane', corners = [[0, 0, 0], [5, 0, 0.35], [5, 9, 0.35], [0, 9, 0]] },
                { kind = 'plane', corners = [[5, 0, 0.35], [10, 0, 0], [10, 9, 0], [5, 9, 0.35]] }]";
    small_targets_are_spheres: 1, "points = 40000\nnoise = 0.002\nscanner = [{ position = [0, 0, 1.5] }]
        part = [{ kind = 'disc', center = [0, 0, 0], normal = [0, 0, 1], radius = 9 }, { kind = 'sphere', center = [2, 0, 1], radius = 0.1 },
                { kind = 'sphere', center = [0, 1.6, 1], radius = 0.0725 }, { kind = 'sphere', center = [-3, 0, 1], radius = 0.15 }]";
    free_form_is_no_shape: 1, "points = 60000\nnoise = 0.002
        part = [{ kind = 'lump', center = [0, 0, 0], radius = 1 }, { kind = 'lump', center = [3, 0, 0], radius = 0.6 }]";
}

#[test]
fn the_scenes_of_the_thesis() {
    for name in THESIS_PRESETS {
        let scene = Scene::preset(name).unwrap().noise(0.01).generate().unwrap();
        assert_eq!(faults(&scene.truth, &find(&scene.cloud), 30), [""; 0], "{name}");
    }
}

#[test]
fn cluttered_scans_have_at_most_one_fault_in_ten_shapes() {
    for name in ["office", "pipe-rack", "tabletop"] {
        let scene = generate(name);
        let (found, shapes) = (find(&scene.cloud), scene.truth.model.shapes.len());
        let faults = faults(&scene.truth, &found, 200);
        assert!(faults.len() <= shapes.div_ceil(10), "{name}: {faults:#?}");
    }
}
